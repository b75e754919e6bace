-- One row per kind of evidence in the store. Curators are checked against assemblies, and those
-- against curators, since label tables and comments often copy each other. Two sources agree about
-- as often as both are right, and the prior counts as 50 proteins.

with claims as (
    select state_claims.*, prior::double as prior
    from internal.state_claims
    join internal.evidence_priors on kind = regexp_replace(evidence, '^dataset: .*', 'dataset')
),

by_protein as (
    select
        own.evidence,
        sum(own.share) / count(distinct (other.evidence, other.state)) as compared,
        sum(own.share * other.share * (own.state = other.state)::integer)
        / sum(own.share * other.share) as agreement,
        weighted_avg(other.prior, own.share * other.share) as expected
    from claims as own
    join claims as other using (accession, is_chain)
    where (own.dataset is null) != (other.dataset is null)
    group by own.evidence, accession
)

select
    evidence,
    coalesce(sum(compared), 0).round(1) as protein_count,
    (sum(compared * agreement) / sum(compared)).round(3) as agreement,
    least(0.98, greatest(0.3, (coalesce(sum(compared * agreement), 0) + 50 * prior)
    / (coalesce(sum(compared * expected), 0) + 50))).round(2) as reliability
from (select distinct evidence, prior from claims)
left join by_protein using (evidence)
group by evidence, prior
