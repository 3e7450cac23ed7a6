-- The tables of `canonball matrix`. A heading is a route with its tools' versions and its device,
-- so a new version adds cells and leaves the old ones.
CREATE TABLE cells (
    matrix text NOT NULL,
    heading text NOT NULL,
    label text NOT NULL,
    cell jsonb NOT NULL,
    measured timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (matrix, heading, label)
);
