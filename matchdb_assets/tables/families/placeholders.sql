-- The guards leave a made-up EIN no name, so one that has a name is real, however it looks.
CREATE TEMP TABLE real_lookalike AS
SELECT DISTINCT ein FROM name_compact WHERE looks_like_placeholder_ein(ein);

CREATE TEMP MACRO is_placeholder(an_ein) AS
    looks_like_placeholder_ein(an_ein) AND an_ein NOT IN (FROM real_lookalike);
