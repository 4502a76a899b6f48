CREATE TEMP VIEW copies AS FROM filed_return WHERE closed_in IS NULL;

SELECT *, period AS tax_year, record_key AS object_id FROM counted('copies')
