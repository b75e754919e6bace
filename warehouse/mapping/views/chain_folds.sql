-- One row per stored chain that CATH classifies. It needs SIFTS' CATH table and CATH's domain list.

select
    structure_id,
    chain,
    list_sort(list_distinct(list(fold))) as folds,
    list_sort(list_distinct(list(superfamily))) as superfamilies
from sifts_cath
semi join structures using (structure_id)
join cath_domains using (cath_domain)
group by structure_id, chain
