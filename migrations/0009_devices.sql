-- Jobs of one kind with the same needs form a queue. A claim looks only at the queues that its worker can serve.
UPDATE jobs SET needs = ARRAY(SELECT DISTINCT unnest(ARRAY[need, regexp_replace(need, '@[^@]*$', '')]) FROM unnest(needs) need)
WHERE kind = 'matrix' AND task IS NOT NULL;
ALTER TABLE jobs
    ADD COLUMN queue bigint NOT NULL GENERATED ALWAYS AS (hash_array_extended(needs, hashtext(kind))) STORED,
    -- The process that claimed it last, and those in which it has failed.
    ADD COLUMN claimant uuid,
    ADD COLUMN failed_on uuid[] NOT NULL DEFAULT '{}';
DROP INDEX jobs_in_order;
CREATE INDEX jobs_in_queues ON jobs (queue, available, id) WHERE state = 'open';
CREATE INDEX jobs_of_table ON jobs (route, created) WHERE kind = 'matrix';

-- The first job of each queue. It costs one step down the index for each, however long they are.
CREATE RECURSIVE VIEW queues (queue, kind, needs, available) AS
    (SELECT queue, kind, needs, available FROM jobs WHERE state = 'open' ORDER BY queue, available LIMIT 1)
    UNION ALL
    SELECT next.* FROM queues, LATERAL (
        SELECT queue, kind, needs, available FROM jobs WHERE state = 'open' AND jobs.queue > queues.queue ORDER BY queue, available LIMIT 1
    ) next;

-- Whether one of the workers with these `names`, which all have these `abilities`, may take such a job.
-- A table is measured with a worker's newest tools, so one that has more cannot stand in.
CREATE FUNCTION may_take(kind text, needs text[], origin text, abilities text[], names text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT needs <@ abilities AND (kind <> 'matrix' OR needs @> abilities) AND (kind <> 'confirm' OR NOT names <@ ARRAY[origin])
$$;

-- One row for each set of tools and devices that is present.
CREATE VIEW worker_kinds AS
    SELECT abilities, array_agg(profile->>'name') AS names FROM workers WHERE expires > now() GROUP BY abilities;
CREATE INDEX workers_by_name ON workers ((profile->>'name'));

-- A round now keeps its specimens and its readings, so that a device can answer late.
ALTER TABLE rounds
    -- The kinds of device that were present at its start.
    ADD COLUMN invited text[] NOT NULL DEFAULT '{}',
    ADD COLUMN forbidden integer NOT NULL DEFAULT 0;
UPDATE rounds SET
    samples = (SELECT jsonb_agg(sample || jsonb_build_object('id', place - 1) ORDER BY place)
               FROM jsonb_array_elements(samples) WITH ORDINALITY AS listed (sample, place)),
    forbidden = jsonb_array_length(jsonb_path_query_array(samples, '$[*].results[*] ? (@.verdict == "miscompile")'))
WHERE samples <> '[]';
ALTER TABLE readings ADD COLUMN contract jsonb;
