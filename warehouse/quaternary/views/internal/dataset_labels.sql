-- One row per dataset and labelled protein, the paper's selection included. A mixed complex is 0.

select dataset, accession, coalesce(subunits, 0) as state, evidence from oligomer_labels
union all
select 'swissprot_paper', accession, subunits, evidence from paper_set
