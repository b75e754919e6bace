-- One row per row of given_sites, with the chain as its structure names it: the author's id, or A-2
-- for a symmetry copy. M-CSA's own name for a chain stands until the structure is stored.

select given.* replace (
    coalesce(chain_label(meant.chain, meant.symmetry_copy), given.chain) as chain
)
from given_sites as given
left join mcsa_chains as meant
    on given.structure_id = meant.structure_id
    and given.site_id = meant.site_id
    and given.chain = meant.given_chain
