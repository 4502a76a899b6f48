-- What a line that names a recipient says of it, beyond the name.

CREATE TEMP MACRO says_person(status) AS
    regexp_matches(upper(status), '^(I|IND)\b|\bINDIV|^(STUDENT|PERSON)');

CREATE TEMP MACRO says_charity(status) AS regexp_matches(
    upper(status),
    '^(PC|PF|POF|EOF|SO\b|3$)|501|509|170|\(C\)|PUBLIC|CHARI|EXEMPT|PROFIT|GOV|CHURCH|SCHOOL|FOUNDATION|\bORG'
) AND NOT regexp_matches(
    regexp_replace(upper(status), '\bNO[NT]?\W*(FOR\W*)?PROFIT', '', 'g'),
    'PROFIT|\bNO[NT]?\W*(AN? )?(TAX\W*)?(EXEMPT|CHARI|501|PUBLIC)'
);

-- Whether the purpose is one for which a person is paid.
CREATE TEMP MACRO is_personal_help(purpose) AS regexp_matches(
    upper(purpose),
    'SCH[O0L]+A?R|TUITION|STIPEND|FELLOWSHIP$|HARDSHIP|FUNERAL|\bRENT\b|MEDICAL (BILL|EXP)'
    || '|^(FINANCIAL )?ASSISTANCE$'
);

CREATE TEMP MACRO n_besides_town(words, city) AS
    len([word FOR word IN words IF NOT list_contains(string_split(light_key(city), ' '), word)]);

-- Whether the line may name a person, going by that line alone. `recipient` is its row of that
-- table. No list knows every name, so where there is cause, a name's own words are counted: two
-- could be a person's, and a college needs a third.
CREATE TEMP MACRO may_name_person(recipient, status, purpose, city) AS CASE
    WHEN recipient.shape IN ('personal', 'placeholder') THEN recipient.shape = 'personal'
    WHEN says_person(status) THEN recipient.shape <> 'organization' OR recipient.has_person
        OR n_besides_town(recipient.own_words, city) > 1
    WHEN recipient.student <> 'possible' THEN recipient.student = 'likely'
    ELSE n_besides_town(recipient.own_words, city) > 1 AND (
        is_personal_help(purpose) OR regexp_matches(upper(purpose), '^(AWARD|)$|EDUCATION|STUDENT|COLLEGE')
    )
END;
