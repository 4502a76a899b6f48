-- Every random choice is a hash of the seed, a key and a label, so no row depends on another,
-- on row order or on the thread count. Keys are integers of at most 62 bits.

CREATE MACRO mix(key, label) AS
    (hash(key + (hash(label, getvariable('seed')) >> 2)::BIGINT) >> 2)::BIGINT;

-- Uniform on [0, 1).
CREATE MACRO draw(key, label) AS (mix(key, label) >> 10)::DOUBLE / 4503599627370496::DOUBLE;
CREATE MACRO chance(key, label, p) AS draw(key, label) < p;
CREATE MACRO below(key, label, n) AS mix(key, label) % n;
CREATE MACRO exponential(key, label, mean) AS floor(-ln(1 - draw(key, label)) * mean)::BIGINT;

-- A rank under n, with odds of 1 / (rank + flatness).
CREATE MACRO zipf(key, label, n, flatness) AS
    floor(flatness * (exp(draw(key, label) * ln(1 + n / flatness)) - 1))::BIGINT;

-- Exactly one of every n consecutive ids: for what must happen however small the nation is.
CREATE MACRO one_in(id, label, n) AS (id + mix(0, label)) % n = 0;

CREATE MACRO any_of(key, label, choices) AS choices[1 + below(key, label, len(choices))];
CREATE MACRO pick(key, label, pool) AS any_of(key, label, getvariable(pool));
CREATE MACRO favourite(key, label, pool, flatness) AS
    getvariable(pool)[1 + zipf(key, label, len(getvariable(pool)), flatness)];

CREATE MACRO scaled(national, at_least) AS
    greatest(round(national * getvariable('scale'))::BIGINT, at_least);

-- Time is counted in months since year 0.
CREATE MACRO month_no(year, month) AS year * 12 + month - 1;
CREATE MACRO first_day(t) AS make_date(t // 12, t % 12 + 1, 1);
CREATE MACRO padded(n, width) AS lpad(n::VARCHAR, width, '0');
CREATE MACRO year_month(t, separator) AS (t // 12)::VARCHAR || separator || padded(t % 12 + 1, 2);
