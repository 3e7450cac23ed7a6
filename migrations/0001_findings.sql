-- One root cause. `finding` is what the server derived from `evidence`; both are JSON in
-- `format_version`. The other columns are there to filter by.
CREATE TABLE findings (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    verdict text NOT NULL,
    search_text text NOT NULL,
    format_version integer NOT NULL,
    finding jsonb NOT NULL,
    evidence jsonb NOT NULL,
    sightings bigint NOT NULL DEFAULT 1,
    first_seen timestamptz NOT NULL DEFAULT now(),
    last_seen timestamptz NOT NULL DEFAULT now(),
    filed_as text
);
CREATE INDEX findings_by_verdict ON findings (verdict, id);
CREATE INDEX findings_to_file ON findings (id) WHERE filed_as IS NULL;

-- Apart from findings, so that regrouping or merging moves a signature and no finding.
CREATE TABLE signatures (
    version integer NOT NULL,
    signature text NOT NULL,
    finding bigint NOT NULL REFERENCES findings,
    PRIMARY KEY (version, signature)
);

-- As a worker saw it, unreduced. The worker chooses the id, which makes uploads idempotent.
CREATE TABLE divergences (
    id uuid PRIMARY KEY,
    worker text NOT NULL,
    instructions integer NOT NULL,
    divergence jsonb NOT NULL,
    received timestamptz NOT NULL DEFAULT now(),
    finding bigint REFERENCES findings
);
CREATE INDEX divergences_by_finding ON divergences (finding, received);

CREATE TABLE jobs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL,
    divergence uuid NOT NULL REFERENCES divergences,
    route text NOT NULL,
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'done', 'dismissed', 'parked')),
    -- An open job can be claimed from this time. Claiming moves it to the end of the lease.
    available timestamptz NOT NULL DEFAULT now(),
    attempts integer NOT NULL DEFAULT 0,
    token uuid,
    worker text,
    claimed_from text,
    -- Why it was dismissed, or why its last result was rejected.
    remark text,
    UNIQUE (divergence, kind)
);
CREATE INDEX jobs_to_claim ON jobs (md5(route), id) WHERE state = 'open';

-- What a stage refuses or weakens, recorded once.
CREATE TABLE notes (
    kind text NOT NULL,
    stage text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL,
    first_seen timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (kind, stage, subject)
);
