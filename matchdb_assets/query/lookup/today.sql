-- What as_of.sql comes to when there is no `as_of`. This takes far less planning.
CREATE TEMP MACRO is_by_then(period) AS true;

CREATE TEMP MACRO around() AS TABLE
SELECT NULL::VARCHAR AS month_before, NULL::VARCHAR AS month_after;

CREATE TEMP MACRO dated(rolled) AS TABLE
SELECT *, NULL::VARCHAR AS stood FROM query_table(rolled) WHERE is_wanted(ein);

CREATE TEMP MACRO is_listed_in(month, first_vintage, last_vintage, spells) AS NULL::BOOLEAN;
