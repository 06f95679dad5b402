"""From a BIF file to all beliefs: read, plan and propagate, with both libraries already imported."""

import gzip
import tempfile
from pathlib import Path

import pyagrum as gum

import beliefnet as bn
from beliefnet.formats.examples import bnlearn_files
from beliefnet.model.convert import import_pgmpy
from benchmarks import harness as h


def ours(path, evidence):
    return h.our_beliefs(bn.load(path), evidence)


def theirs(kind, path, names, evidence):
    model = gum.loadBN(str(path))
    engine = kind(model)
    engine.setNumberOfThreads(1)
    return h.pyagrum_beliefs(engine, names, evidence)


def best_of(work, *arguments):
    """Repeat quick work, which is noisy."""
    seconds, answer = h.timed(work, *arguments)
    return min([seconds, *(h.timed(work, *arguments)[0] for _ in range(min(9, int(1 / seconds))))]), answer


def run(names=h.BNLEARN):
    import_pgmpy()
    from pgmpy.readwrite import BIFReader

    h.heading("network", "first answer: pyAgrum ms", "ours ms", "ratio", "reading: pgmpy ms", "ours ms", "ratio")
    answering, reading = [], []
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            path = Path(folder, f"{name}.bif")
            path.write_bytes(gzip.decompress(bnlearn_files()[name].read_bytes()))
            read, network = best_of(bn.load, path)
            pgmpy_read, _ = h.timed(lambda file: BIFReader(str(file)).get_model(), path)
            reading.append(pgmpy_read / read)
            (evidence,) = h.draw_evidence(network, 1, "leaves")
            first, found = best_of(ours, path, evidence)
            cells = ["", 1e3 * first, ""]
            if name not in ("child", *h.TOO_WIDE_FOR_PYAGRUM):  # pyAgrum cannot read child.bif
                kinds = (gum.ShaferShenoyInference, gum.LazyPropagation)
                peer, expected = min(
                    (best_of(theirs, k, path, list(network), evidence) for k in kinds), key=lambda r: r[0]
                )
                h.check_beliefs(found, expected, 1e-5)  # pyAgrum reads BIF in single precision
                answering.append(peer / first)
                cells = [1e3 * peer, 1e3 * first, peer / first]
            h.row(name, *cells, 1e3 * pgmpy_read, 1e3 * read, reading[-1])
    h.summary("First answer", answering)
    h.summary("Reading", reading)
