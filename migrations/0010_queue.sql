-- Why the tracker took nothing the last time. It holds up every report that waits for the tracker.
ALTER TABLE trackers ADD COLUMN problem text;

-- The reports that a server must see to. One that was withdrawn while its fate was unknown may turn up after all.
CREATE VIEW due_filings AS
    SELECT finding, tracker FROM filings WHERE state IN ('waiting', 'unsettled')
    UNION ALL
    SELECT finding, tracker FROM filings JOIN tracker_issues USING (tracker, marker) WHERE state = 'withdrawn';

-- A duplicate names the original itself, and never another duplicate.
-- An open finding is `filed` exactly if it has a delivered report or a link to one.
WITH RECURSIVE chains (id, original) AS (
    SELECT id, id FROM findings WHERE triage->>'duplicate_of' IS NULL
    UNION ALL
    SELECT findings.id, original FROM chains JOIN findings ON (triage->>'duplicate_of')::bigint = chains.id
), derived AS (
    SELECT id, triage AS before, nullif(original, id) AS original,
           coalesce(triage->>'upstream', CASE WHEN location ~ '^https?://' THEN location END) AS upstream,
           triage->>'upstream' IS NOT NULL OR filings.finding IS NOT NULL AS has_report
    FROM findings JOIN chains USING (id) LEFT JOIN filings ON filings.finding = id AND state = 'filed'
), corrected AS (
    SELECT id, before, before || jsonb_build_object('duplicate_of', original, 'upstream', upstream, 'status', CASE
        WHEN before->>'status' IN ('new', 'confirmed') AND has_report THEN 'filed'
        WHEN before->>'status' = 'filed' AND NOT has_report THEN 'confirmed'
        ELSE before->>'status' END) AS after
    FROM derived
), changed AS (
    UPDATE findings SET triage = after FROM corrected
    WHERE findings.id = corrected.id AND jsonb_strip_nulls(before) <> jsonb_strip_nulls(after)
    RETURNING findings.id, before, after
), revised AS (
    UPDATE signatures SET revision = DEFAULT WHERE finding IN (SELECT id FROM changed)
)
INSERT INTO events (finding, deed) SELECT id, jsonb_build_object('kind', 'change', 'before', before, 'after', after) FROM changed ORDER BY id;

-- Searches read more of a finding, and its versions name their tool.
UPDATE findings SET facets = NULL;
