-- Findings are now filtered in SQL, so no server has to learn which rows have changed.
DROP TRIGGER findings_change ON findings;
DROP FUNCTION mark_changed;
ALTER TABLE findings DROP COLUMN changed;

-- A server derives these columns from `finding` and `triage`, and fills them in wherever `facets` is NULL.
-- A later migration that sets `facets` to NULL therefore has them all derived again.
ALTER TABLE findings
    -- Each value that a filter counts, such as `tool=opt`.
    ADD COLUMN facets text[],
    -- Each way to name a version on which it fails, such as `version=22` and `version=22.1`.
    ADD COLUMN version_names text[],
    -- For each tool, the versions that were tried and whether each was right.
    ADD COLUMN timelines text[],
    ADD COLUMN search_text text,
    ADD COLUMN instructions bigint;
-- Every search reads them, so Postgres should compress and move out the JSON columns first.
ALTER TABLE findings
    ALTER COLUMN facets SET STORAGE MAIN,
    ALTER COLUMN version_names SET STORAGE MAIN,
    ALTER COLUMN timelines SET STORAGE MAIN,
    ALTER COLUMN search_text SET STORAGE MAIN;
CREATE INDEX findings_to_index ON findings (id) WHERE facets IS NULL;
CREATE INDEX findings_by_first_seen ON findings (first_seen);

-- It keeps the columns right when an operator, or an older server during an upgrade, changes a finding.
CREATE FUNCTION clear_facets() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.facets = NULL;
    RETURN NEW;
END $$;
CREATE TRIGGER findings_change BEFORE UPDATE OF finding, triage ON findings FOR EACH ROW EXECUTE FUNCTION clear_facets();
