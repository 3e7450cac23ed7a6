CREATE TABLE tokens (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    role text NOT NULL,
    -- SHA-256. A token is random and long, so it needs no salt and no slow hash.
    hash bytea NOT NULL UNIQUE,
    created timestamptz NOT NULL DEFAULT now(),
    revoked timestamptz
);
CREATE UNIQUE INDEX tokens_by_name ON tokens (name) WHERE revoked IS NULL;

-- One for each process.
CREATE TABLE workers (
    id uuid PRIMARY KEY,
    profile jsonb NOT NULL,
    -- What its jobs may need: each release, and each subject without its version.
    abilities text[] NOT NULL,
    address text NOT NULL,
    spool_bytes bigint NOT NULL DEFAULT 0,
    is_spool_full boolean NOT NULL DEFAULT false,
    started timestamptz NOT NULL DEFAULT now(),
    seen timestamptz NOT NULL DEFAULT now(),
    -- It counts as present until then.
    expires timestamptz NOT NULL DEFAULT now()
);

-- Every version of a tool or a driver that any worker has had.
CREATE TABLE releases (
    subject text NOT NULL,
    version text NOT NULL,
    first_seen timestamptz NOT NULL DEFAULT now(),
    has_retests boolean NOT NULL DEFAULT false,
    PRIMARY KEY (subject, version)
);

-- The last upload that was taken of each stream. That makes uploads idempotent without keeping them.
CREATE TABLE streams (
    id uuid PRIMARY KEY,
    sequence bigint NOT NULL,
    seen timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE campaigns (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    route text NOT NULL,
    focus text[] NOT NULL,
    weight integer NOT NULL,
    paused boolean NOT NULL DEFAULT false,
    UNIQUE (route, focus)
);

-- By the hour, and by the day once they are old.
CREATE TABLE statistics (
    since timestamptz NOT NULL,
    campaign bigint NOT NULL,
    programs bigint NOT NULL,
    evaluations bigint NOT NULL,
    divergences bigint NOT NULL,
    behaviours bigint NOT NULL,
    PRIMARY KEY (since, campaign)
);

-- The newest entries of each route. `route` is without versions.
CREATE TABLE corpus (
    id bigint GENERATED ALWAYS AS IDENTITY,
    route text NOT NULL,
    worker uuid NOT NULL,
    program text NOT NULL,
    PRIMARY KEY (route, id)
);
CREATE UNIQUE INDEX corpus_once ON corpus (route, md5(program));

-- One batch for every kind of device. The specimens go once the results are joined.
CREATE TABLE rounds (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    started timestamptz NOT NULL DEFAULT now(),
    ended timestamptz,
    specimens jsonb,
    devices text[] NOT NULL DEFAULT '{}',
    compared integer NOT NULL DEFAULT 0,
    disagreed integer NOT NULL DEFAULT 0,
    samples jsonb NOT NULL DEFAULT '[]'
);

CREATE TABLE readings (
    round bigint NOT NULL REFERENCES rounds ON DELETE CASCADE,
    device text NOT NULL,
    route text NOT NULL,
    results jsonb NOT NULL,
    PRIMARY KEY (round, device)
);

CREATE TABLE jobs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL,
    -- Equal work is queued once.
    key text NOT NULL UNIQUE,
    task jsonb,
    needs text[] NOT NULL,
    -- For a divergence, its campaign's route, and otherwise what the job runs.
    route text NOT NULL,
    -- The worker that saw the divergence, or that reduced the finding.
    origin text,
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'done', 'dismissed', 'parked')),
    created timestamptz NOT NULL DEFAULT now(),
    ended timestamptz,
    -- An open job can be claimed from this time. A claim or a heartbeat moves it to the end of the lease.
    available timestamptz NOT NULL DEFAULT now(),
    attempts integer NOT NULL DEFAULT 0,
    token uuid,
    worker text,
    -- Why it was dismissed, or why its last attempt failed.
    remark text,
    finding bigint,
    round bigint
);
CREATE INDEX jobs_of_route ON jobs (hashtext(route), id) WHERE state = 'open' AND kind = 'minimize';
CREATE INDEX jobs_in_order ON jobs ((kind = 'minimize'), id) WHERE state = 'open';
CREATE INDEX jobs_ended ON jobs (ended) WHERE ended IS NOT NULL;
CREATE INDEX jobs_of_round ON jobs (round) WHERE round IS NOT NULL;
CREATE INDEX jobs_parked ON jobs (id) WHERE state = 'parked';
