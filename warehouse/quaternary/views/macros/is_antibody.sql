-- Whether a sequence has an antibody's variable domain: its first cysteine and tryptophan, its
-- second cysteine, and the motif of the joining segment.

(letters) as regexp_matches(
    letters,
    'C.{10,19}W[AFILMVY][HKLQR].{38,68}[DEN].[AGS].Y[A-Y]C.{3,32}(WG.G[TIAK]|FG.GT|FG.G[SV])'
)
