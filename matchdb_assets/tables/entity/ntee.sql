CREATE TEMP MACRO is_ntee(code) AS regexp_matches(code, '^[A-Za-z][0-9][0-9A-Za-z]');

-- Industry, activity and type. The digits 01 to 19 say what type of body it is, not what it does.
CREATE TEMP MACRO nteev2_of(code) AS CASE
    WHEN code IN ('B40', 'B41', 'B42', 'B43', 'B50') THEN 'UNI-'
    WHEN code IN ('E20', 'E21', 'E22', 'E24') THEN 'HOS-'
    WHEN code < 'B' THEN 'ART-'
    WHEN code < 'C' THEN 'EDU-'
    WHEN code < 'E' THEN 'ENV-'
    WHEN code < 'I' THEN 'HEL-'
    WHEN code < 'Q' THEN 'HMS-'
    WHEN code < 'R' THEN 'IFA-'
    WHEN code < 'X' THEN 'PSB-'
    WHEN code < 'Y' THEN 'REL-'
    WHEN code < 'Z' THEN 'MMB-'
    ELSE 'UNU-'
END || if(right(code, 2) < '20', left(code, 1) || '00', code) || CASE right(code, 2)
    WHEN '01' THEN '-AA'
    WHEN '02' THEN '-MT'
    WHEN '03' THEN '-PA'
    WHEN '05' THEN '-RP'
    WHEN '11' THEN '-MS'
    WHEN '12' THEN '-MM'
    WHEN '19' THEN '-NS'
    ELSE '-RG'
END;
