-- One row per kind of evidence, with how often it is expected to be right. All of a user's datasets
-- are of the kind `dataset`.

from (
    values
    ('comment: experiment', 0.95),
    ('comment: unstated', 0.93),
    ('comment: curator', 0.85),
    ('comment: similarity', 0.85),
    ('comment: automatic', 0.85),
    ('dataset', 0.93),
    ('assembly: author and software', 0.94),
    ('assembly: unstated', 0.85),
    ('assembly: author', 0.8),
    ('assembly: with partners', 0.7),
    ('assembly: software', 0.65)
) as priors (kind, prior)
