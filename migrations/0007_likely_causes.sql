-- Findings that share one of these are suggested to triagers as a merge.
ALTER TABLE findings ADD COLUMN likely_causes jsonb GENERATED ALWAYS AS (finding->'likely_causes') STORED;
CREATE INDEX findings_by_likely_cause ON findings USING gin (likely_causes);
