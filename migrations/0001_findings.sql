-- One root cause. `finding` is what the server derived from `evidence`; both are JSON in
-- `format_version`. The other columns are there to filter by.
CREATE TABLE findings (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    verdict text NOT NULL,
    search_text text NOT NULL,
    -- The tools and APIs that it is blamed on, whose new versions are worth a retest.
    tools text[] NOT NULL,
    format_version integer NOT NULL,
    signature_version integer NOT NULL,
    finding jsonb NOT NULL,
    evidence jsonb NOT NULL,
    -- An older finding that a later scheme of signatures gives the same one.
    duplicate_of bigint REFERENCES findings,
    sightings bigint NOT NULL DEFAULT 1,
    samples integer NOT NULL DEFAULT 0,
    -- What came of running it again on a worker other than its finder's.
    confirmation jsonb,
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
    PRIMARY KEY (signature, version)
);
CREATE INDEX signatures_in_order ON signatures (version, finding);
CREATE INDEX findings_to_regroup ON findings (signature_version);

-- The first few of a finding's divergences, as workers saw them.
CREATE TABLE samples (
    finding bigint NOT NULL REFERENCES findings,
    number integer NOT NULL,
    received timestamptz NOT NULL,
    worker text NOT NULL,
    minimized_by text NOT NULL,
    instructions integer NOT NULL,
    divergence jsonb NOT NULL,
    PRIMARY KEY (finding, number)
);

-- What a stage refuses or weakens, recorded once.
CREATE TABLE notes (
    kind text NOT NULL,
    stage text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL,
    first_seen timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (kind, stage, subject)
);
