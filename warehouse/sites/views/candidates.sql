-- One row per template and set of residues that matches it, in its best atom assignment, with the
-- geometry of each atom. For the probability alone, site_predictions is quicker.
-- Example: select residues, deviations from candidates where structure_id = 'pdb_00004zhl'

select
    structure_id, candidate_id, template_id, residues, rmsd, umd, mds, probability, model_id,
    deviations, dali_scores, coordinates, atom_indexes, residue_indexes, symmetry_copies
from internal.candidates
-- Grouped, so that DuckDB drops the join from a query that reads neither column.
left join (
    select structure_id, candidate_id, any_value(columns(['probability', 'model_id'])) as "\0"
    from internal.site_probabilities
    group by structure_id, candidate_id
) using (structure_id, candidate_id)
