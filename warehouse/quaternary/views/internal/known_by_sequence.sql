-- One row per sequence whose state was known at the last build, from its surest protein or chain.

select
    sequence_hash,
    arg_max(known_state(entry), (not is_chain, confidence, accession)) as known
from internal.known_sequences as entry
group by sequence_hash
