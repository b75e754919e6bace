"""Alignment against Biopython; search and clustering against aligning every pair."""

from itertools import combinations, permutations

import numpy as np
import polars as pl
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices

from warehouse.compute.homology import align, alignment_kernels, cluster, find_homologues, seeds
from warehouse.compute.homology import clustering as clustering_module

AMINO_ACIDS = list("ACDEFGHIKLMNPQRSTVWY")
BLOSUM62 = substitution_matrices.load("BLOSUM62")
BIOPYTHON = PairwiseAligner(
    mode="local", substitution_matrix=BLOSUM62, open_gap_score=-12, extend_gap_score=-1
)
TAG = "MGSSHHHHHHSSGLVPRGSHMASMTGGQQMGRGS"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def protein(rng, length, letters=AMINO_ACIDS):
    return "".join(rng.choice(letters, length))


def mutant(rng, sequence, rate, indels=2):
    result = "".join(protein(rng, 1) if rng.random() < rate else c for c in sequence)
    for _ in range(indels):
        at, length = rng.integers(len(result) + 1), rng.integers(1, 25)
        if rng.random() < 0.5:
            result = result[:at] + protein(rng, length) + result[at:]
        else:
            result = result[:at] + result[at + length :]
    return result


def families(rng, count=8, size=5, rate=0.3):
    ancestors = [protein(rng, rng.integers(150, 300)) for _ in range(count)]
    return [mutant(rng, ancestor, rate) for ancestor in ancestors for _ in range(size)]


def path_score(a, b, found):
    pairs = sum(BLOSUM62[a[i]][b[j]] for i, j in zip(*found[:2], strict=True))
    gaps = np.concatenate([np.diff(found.a_positions), np.diff(found.b_positions)]) - 1
    assert (gaps >= 0).all()
    return pairs - (11 + gaps[gaps > 0]).sum()


def pairs_of(hits):
    return list(zip(hits.query.tolist(), hits.target.tolist(), strict=True))


@pytest.mark.parametrize("block_cells", [alignment_kernels.BLOCK_CELLS, 1])
@pytest.mark.parametrize("letters", [AMINO_ACIDS, list("AWXBZ")])
def test_alignment_is_optimal(rng, monkeypatch, block_cells, letters):
    monkeypatch.setattr(alignment_kernels, "BLOCK_CELLS", block_cells)
    for _ in range(150):
        a = protein(rng, rng.integers(1, 300), letters)
        b = mutant(rng, a, rng.random(), rng.integers(6)) or "A"
        found = align(a, b)
        assert found.score == BIOPYTHON.score(a, b) == path_score(a, b, found)


def test_identity_counts_gaps_but_not_unknown_residues(rng):
    a = protein(rng, 600)
    assert align(a, a[:200] + a[400:]).identity == pytest.approx(2 / 3)
    assert align(a[:200] + a[400:], a).identity == pytest.approx(2 / 3)
    assert align(a, a[:200] + "X" * 10 + a[210:]).identity == 1


def test_unusual_letters():
    assert align("wuoWJ*é-WW", "WCKWXXXXWW").score == BIOPYTHON.score(*["WCKWXXXXWW"] * 2)


@pytest.mark.parametrize(("a", "b"), [("", ""), ("", "W"), ("W", ""), ("W", "P"), ("XX", "XX")])
def test_nothing_aligns(a, b):
    found = align(a, b)
    assert (len(found.a_positions), len(found.b_positions), *found[2:]) == (0, 0, 0, 0)


def test_titin_sized_sequence(rng):
    giant = protein(rng, 35_000)
    piece = giant[30_000:30_400]
    assert align(giant, piece).a_positions.tolist() == list(range(30_000, 30_400))
    assert cluster([piece, giant, protein(rng, 300)]).tolist() == [1, 1, 2]


def test_search_finds_what_exhaustive_alignment_finds(rng):
    sequences = families(rng)
    expected = {
        (i, j)
        for i, j in permutations(range(len(sequences)), 2)
        if BIOPYTHON.score(sequences[i], sequences[j]) > 100
    }
    hits = find_homologues(sequences, min_identity=0)
    assert sorted(pairs_of(hits)) == sorted(expected)
    assert (np.lexsort((-hits.bit_score, hits.query)) == np.arange(len(expected))).all()
    close = find_homologues(sequences, min_identity=0.5)
    assert 0 < len(close.query) == (hits.identity >= 0.5).sum() < len(expected)


def test_columns_describe_the_alignment(rng):
    whole = protein(rng, 400)
    both = find_homologues([whole, whole[100:200]])
    assert pairs_of(both) == [(0, 1), (1, 0)]
    assert both.query_coverage.tolist() == both.target_coverage.tolist()[::-1] == [0.25, 1]
    one = find_homologues([whole[100:200]], [protein(rng, 200), whole])
    assert [column.tolist() for column in one[:5]] == [[0], [1], [1], [1], [0.25]]
    blast_bits = (0.267 * BIOPYTHON.score(whole, whole[100:200]) - np.log(0.041)) / np.log(2)
    assert 0.7 * blast_bits < one.bit_score[0] <= blast_bits
    assert np.log2(one.evalue[0]) == pytest.approx(np.log2(100 * 600) - one.bit_score[0])


def test_remote_homologues_need_a_low_min_identity(rng):
    ancestors = [protein(rng, 600) for _ in range(20)]
    remote = [mutant(rng, ancestor, 0.77) for ancestor in ancestors]
    hits = find_homologues(ancestors, remote, min_identity=0)
    assert (hits.query == hits.target).all()
    assert len(hits.query) >= 16
    assert len(find_homologues(ancestors, remote).query) < 8


def test_max_hits_keeps_the_nearest(rng):
    query = protein(rng, 200)
    targets = [mutant(rng, query, 0.4) for _ in range(1500)] + [mutant(rng, query, 0.05, 0)]
    assert find_homologues([query], targets, max_hits=1).target.tolist() == [1500]
    assert len(find_homologues([query], targets, max_hits=40).target) == 40


def test_biased_composition_is_not_homology(rng):
    sequences = [protein(rng, 200, list("QQQQQQPPPSSGAHN")) for _ in range(20)]
    assert BIOPYTHON.score(*sequences[:2]) > 150
    assert len(find_homologues(sequences, min_identity=0).query) == 0
    assert len(find_homologues(sequences[:1], [mutant(rng, sequences[0], 0.1, 0)]).query) == 1


def test_degenerate_inputs():
    odd = ["", "A", "XXXXXXXXXXXX", "UBZOJ", "", "a", "XXXXXXXXXXXX"]
    assert cluster(odd).tolist() == [0, 1, 2, 3, 0, 1, 2]
    assert cluster([]).tolist() == []
    assert cluster([""]).tolist() == [0]
    for queries, targets in [([], None), ([], odd), (odd, []), (odd, None), ([""], [""])]:
        hits = find_homologues(queries, targets)
        assert all(len(column) == 0 for column in hits)
        assert hits.query.dtype == hits.target.dtype == np.int64


def test_bad_arguments():
    with pytest.raises(ValueError, match="from 0 to 1"):
        cluster([], identity=30)
    with pytest.raises(ValueError, match="jobs"):
        cluster([], jobs=0)
    for option in ({"min_identity": 30}, {"max_hits": 0}, {"jobs": 0}):
        with pytest.raises(ValueError, match=next(iter(option))):
            find_homologues([], **option)
    for function in (cluster, find_homologues):
        with pytest.raises(TypeError, match="not one string"):
            function("MKV")


@pytest.mark.parametrize("identity", [0.3, 0.5])
def test_clusters_are_the_components_of_all_pairs(rng, identity):
    sequences = families(rng)
    groups = [{i} for i in range(len(sequences))]
    for i, j in combinations(range(len(sequences)), 2):
        found = align(sequences[i], sequences[j])
        if found.score > 100 and found.identity >= identity:
            merged = groups[i] | groups[j]
            groups = [merged if k in merged else group for k, group in enumerate(groups)]
    expected = [min(group, key=lambda k: (-len(sequences[k]), sequences[k])) for group in groups]
    assert cluster(sequences, identity=identity).tolist() == expected


def test_order_and_threads_change_nothing(rng):
    sequences = np.array(families(rng, count=60, rate=0.45) * 2)
    shuffled = rng.permutation(sequences)
    before = dict(zip(sequences, sequences[cluster(list(sequences), jobs=1)], strict=True))
    assert [before[s] for s in shuffled] == list(shuffled[cluster(list(shuffled), jobs=3)])


def test_settings_for_large_inputs(rng, monkeypatch):
    sequences = families(rng, rate=0.2)
    expected = cluster(sequences).tolist(), pairs_of(find_homologues(sequences))
    monkeypatch.setattr(seeds, "_LARGE_RESIDUES", 0)
    monkeypatch.setattr(seeds, "_INDEX_SEEDS", 5000)
    assert (cluster(sequences).tolist(), pairs_of(find_homologues(sequences))) == expected


def test_fragments_and_chains_with_gaps_join_their_protein(rng):
    whole = protein(rng, 400)
    chains = [whole[300:360], whole[:90] + whole[130:], whole[:50] + "X" * 200 + whole[250:300]]
    assert cluster([whole, *chains]).tolist() == [0, 0, 0, 0]


def test_tags_peptides_and_small_shared_domains_link_nothing(rng):
    peptide, domain = protein(rng, 30), protein(rng, 70)
    sequences = [TAG, peptide]
    sequences += [TAG + protein(rng, length) for length in (10, 12, 25, 30, 200)]
    sequences += [protein(rng, 100) + peptide for _ in range(3)]
    sequences += [protein(rng, 400) + domain for _ in range(3)]
    assert cluster(sequences).tolist() == list(range(len(sequences)))


def test_large_subfamilies_are_joined_with_few_alignments(rng, monkeypatch):
    first = protein(rng, 150)
    ancestors = first, mutant(rng, first, 0.5, 0)
    sequences = [mutant(rng, ancestor, 0.05, 0) for ancestor in ancestors for _ in range(300)]
    aligned, align_pairs = [], clustering_module.align_pairs

    def counting(queries, targets, query, target, jobs):
        aligned.extend(query)
        return align_pairs(queries, targets, query, target, jobs)

    monkeypatch.setattr(clustering_module, "align_pairs", counting)
    assert len(set(cluster(sequences))) == 1
    assert len(aligned) < 5 * len(sequences)


def test_mmseqs_clusters_stay_together(real_data):
    rows = pl.read_csv(real_data / "quaternary/prokaryotic_homo_oligomers.tsv.gz", separator="\t")
    representatives = cluster(rows["sequence"].to_list())
    groups = (
        rows.with_columns(ours=representatives).group_by("mmseqs_cluster50").agg("ours")["ours"]
    )
    assert (groups.filter(groups.list.len() > 1).list.n_unique() > 1).mean() <= 0.01
    assert np.bincount(representatives).max() < 0.05 * len(rows)
