-- A finding's place in a list, with the most severe first. It is derived with the other columns that searches read.
ALTER TABLE findings ADD COLUMN rank bigint;

-- A severity follows from the evidence, which only a server can judge. Before a server answers anyone, it
-- judges each finding again whose signature is of an older scheme.
UPDATE findings SET signature_version = least(signature_version, 1), facets = NULL WHERE NOT finding ? 'severity';
