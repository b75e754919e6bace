-- Whether a sequence has an antibody's variable domain: its first cysteine and tryptophan, its
-- second cysteine, and the motif of the joining segment. Few pass the short, quick pattern.

(letters) as if(
    regexp_matches(letters, '[WF]G.G[AIKSTV]'),
    regexp_matches(letters, 'C.{10,19}W.{42,72}[DEN].[AGST].[YF].C.{3,32}[WF]G.G[AIKSTV]'),
    false
)
