SELECT release_id, source, kind, version, part, vintage, seq,
    local_md5 AS file_md5, row_count AS n_rows
FROM stored.source_vintage
