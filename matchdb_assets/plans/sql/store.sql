-- The store's own tables. Each artifact's rows are in a table named after its fingerprint.
CREATE TABLE store.format AS SELECT {format} AS format;
CREATE TABLE store.artifacts (fingerprint VARCHAR, kind VARCHAR, details VARCHAR);
-- A shortcut: a source whose very bytes were seen before need not be hashed row by row.
CREATE TABLE store.digests (bytes_digest VARCHAR, rows_digest VARCHAR);
CREATE TABLE store.labels (label VARCHAR, fingerprint VARCHAR);
-- A row for each leaf shown in a judgement. Leaves with one `endorsed` number belong together.
CREATE TABLE store.judgements (
    judgement BIGINT, leaf UBIGINT, endorsed BIGINT,
    tag VARCHAR, user_name VARCHAR, judged_at TIMESTAMPTZ
);
