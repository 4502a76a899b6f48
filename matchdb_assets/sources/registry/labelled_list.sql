CREATE VIEW label AS SELECT name, street, city, state, zip5_of(zip) AS zip, true_ein FROM kept;
