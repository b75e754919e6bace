-- The rows of the named table, with how often their evidence is right: as the last build measured
-- it, or else as expected.

(source) as table
select given.*, coalesce(measured.reliability, prior::double) as reliability
from query_table(source) as given
left join evidence_weights as measured using (evidence)
left join internal.evidence_priors on kind = regexp_replace(evidence, '^dataset: .*', 'dataset')
