-- One row per protein that the recommended model learns from: those of quaternary.training_dataset
-- or, by default, all whose known state is 60% sure. A chain, such as 1acb:I, stands in for a
-- protein that is not stored.
--   subunits: Its label; null for a part of a mixed complex
--   datasets: Those that give it this label, where assemblies stands for the stored structures
--   confidence: How likely the label is to be right

select * exclude (sequence)
from internal.training_sequences
