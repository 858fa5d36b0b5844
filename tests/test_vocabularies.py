import pytest

from annotations.files.terms import read_terms
from annotations.files.text import InputFile
from simplifier import Simplifier
from simplifier.errors import InputError
from simplifier.vocabulary.building import build_vocabulary
from simplifier.vocabulary.stored import StoredLayer, stored_vocabularies

SYNONYM, FULL_NAME = "900000000000013009", "900000000000003001"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("LAYMAKER_HOME", str(tmp_path / "home"))

    def file(name, rows, separator="\t", ending="\n"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes("".join(separator.join(map(str, row)) + ending for row in rows).encode())
        return path

    return file


def chv_row(cui, term, lay="no", odd="no", umls_name=""):
    return [f"C{cui:07}", term, umls_name or term, "", r"\N", lay, "no", odd, 0.5, -1, r"\N", r"\N", r"\N", 1, 1]


def snomed(write, concepts, descriptions):
    header = ["id", "effectiveTime", "active", "moduleId"]
    write("rf2/T/sct2_Concept_Full_INT_1.txt", [[*header, "definitionStatusId"], *([*row, 1, 1] for row in concepts)])
    header += ["conceptId", "languageCode", "typeId", "term", "caseSignificanceId"]
    rows = (
        [id, time, active, 1, concept, "en", kind, term, 1] for id, time, active, concept, kind, term in descriptions
    )
    return write("rf2/T/sct2_Description_Full-en_INT_1.txt", [header, *rows], ending="\r\n").parents[1]


def labels(layer, term):
    return next((set(entry.labels) for entries in layer.lookup([term]).values() for entry in entries), None)


def test_snomed_takes_each_ids_latest_row_and_only_active_concepts(write):
    release = snomed(
        write,
        [[1, 2020, 1], [2, 2021, 0], [2, 2020, 1]],
        [
            [10, 2020, 1, 1, FULL_NAME, "Florbitis (left) (disorder)"],
            [11, 2020, 1, 1, SYNONYM, "Sore florb"],
            [12, 2021, 0, 1, SYNONYM, "Retired name"],
            [12, 2020, 1, 1, SYNONYM, "Retired name"],
            [13, 2020, 1, 1, SYNONYM, '"Florb" trouble'],
            [20, 2020, 1, 2, SYNONYM, "Gonosis"],
            [21, 2020, 1, 2, SYNONYM, "Gone away"],
        ],
    )
    layer = build_vocabulary("v", [("snomed", release)])
    assert labels(layer, "florbitis ( left )") == labels(layer, '" florb " trouble') == {"sore florb"}
    assert labels(layer, "gonosis") is labels(layer, "retired name") is None


def test_files_merge_by_id_and_by_distinctive_label_and_offer_lay_labels_only(write):
    release = snomed(write, [[1, 1, 1]], [[1, 1, 1, 1, SYNONYM, "Florbitis"], [2, 1, 1, 1, SYNONYM, "Florbal fever"]])
    chv = write(
        "chv.tsv",
        [chv_row(1, "sore arm", lay="yes", umls_name="florbitis (finding)"), chv_row(1, "saw arm", "yes", "yes")],
    )
    umls = write(
        "MRCONSO.RRF",
        [
            ["C0000001", language, *"PLPSYA", "", "", "", "MSH", "PT", "D1", term, 0, suppressed, "", ""]
            for language, term, suppressed in [
                ("ENG", "Florbosis", "N"),
                ("ENG", "Oldosis", "O"),
                ("SPA", "Florbia", "N"),
            ]
        ],
        "|",
    )
    stanzas = """format-version: 1.2
        [Term]
        id: X:1
        name: Florbopathy ! a comment
        synonym: "Arm \\"ache\\"" RELATED layperson []
        synonym: "Aching arm" EXACT layperson [a]
        xref: UMLS:C0000001
        [Term]
        id: X:2
        name: Deadosis
        synonym: "Dead term" EXACT layperson []
        is_obsolete: true
        [Typedef]
        id: part_of"""
    obo = write("x.obo", [[line] for line in stanzas.splitlines()])
    layer = build_vocabulary("v", [("snomed", release), ("chv", chv), ("umls", umls), ("obo", obo)])

    for term in ("florbitis", "florbal fever", "florbosis", "florbopathy"):
        assert labels(layer, term) == {"sore arm", "aching arm"}
    assert not any(labels(layer, term) for term in ("oldosis", "florbia", "deadosis", "sore arm"))
    assert Simplifier(alpha=0, vocabularies=["v"]).simplify("Florbal fever.").simplified == "Sore arm."


@pytest.mark.parametrize("shared", ["cold", "MS"])
def test_one_ambiguous_label_fuses_nothing_and_is_never_replaced(write, shared):
    release = snomed(
        write, [[1, 1, 1]], [[n, 1, 1, 1, SYNONYM, t] for n, t in enumerate([shared, "Frigosis", "Low heat"])]
    )
    chv = write("chv.tsv", [chv_row(1, shared), chv_row(1, "coryzitis"), chv_row(1, "runny nose", lay="yes")])
    layer = build_vocabulary("v", [("snomed", release), ("chv", chv)])

    assert "runny nose" not in labels(layer, "frigosis")
    assert labels(layer, "coryzitis") == {"runny nose"}
    assert not labels(layer, shared.lower())


def test_a_label_with_two_meanings_in_one_file_is_left_alone(write):
    rows = [
        chv_row(cui, term, lay)
        for cui, name in ((1, "arm pain"), (2, "leg pain"))
        for term, lay in (("florbitis", "no"), (name, "yes"), (f"florb{cui}osis", "no"))
    ]
    layer = build_vocabulary("v", [("chv", write("chv.tsv", rows))])
    assert (labels(layer, "florbitis"), labels(layer, "florb2osis")) == (None, {"leg pain"})


def test_a_term_without_an_alternative_protects_its_parts_but_yields_to_the_lexicon(write):
    rows = [chv_row(1, "florbitis"), chv_row(1, "arm pain", "yes"), chv_row(2, "Ludwig's florbitis")]
    build_vocabulary("v", [("chv", write("chv.tsv", [*rows, chv_row(3, "myocardial infarction")]))])
    result = Simplifier(alpha=0, vocabularies=["v", "builtin"]).simplify(
        "Old myocardial infarction; Ludwig's florbitis."
    )
    assert result.simplified == "Old heart attack; Ludwig's florbitis."


def test_simpmedlexsp_offers_synonyms_but_not_definitions(write):
    rows = [
        ["CUI", "TECHNICAL_TERM", "PATIENT_TERM"],
        ["C1", "florbalgia", "dolor de brazo"],
        ["C1", "florbalgia", "dolor; se da en, o junto a, un brazo"],
    ]
    build_vocabulary("v", [("simpmedlexsp", write("s.dsv", rows, "|"))], language="es")
    assert Simplifier(language="es", vocabularies=["v"]).simplify("Con florbalgia.").simplified == "Con dolor de brazo."
    with pytest.raises(InputError, match="is in Spanish"):
        Simplifier(alpha=0, vocabularies=["v"])


def test_a_rebuild_is_a_new_version_and_the_old_one_stays(write):
    for label in ("first", "second"):
        build_vocabulary("v", terms=[("florb", label)])
    assert [layer.reference for layer in stored_vocabularies()] == ["v@1", "v@2"]
    assert (labels(StoredLayer("v@1"), "florb"), labels(StoredLayer("v"), "florb")) == ({"first"}, {"second"})


@pytest.mark.parametrize(
    ("kind", "rows", "cause"),
    [
        ("chv", [chv_row(1, "a"), ["C0000002", "b"]], "line 2 has 2 fields"),
        ("umls", [["not", "this"]], "MRCONSO"),
        ("obo", [["plain words"]], "no usable label"),
        ("simpmedlexsp", [["CUI"]], "TECHNICAL_TERM is missing"),
        ("snomed", [["id"]], "no sct2_Concept"),
    ],
)
def test_a_wrong_file_is_refused_and_nothing_is_kept(write, kind, rows, cause):
    with pytest.raises(InputError, match=cause):
        build_vocabulary("v", [(kind, write("file", rows))])
    assert stored_vocabularies() == []


def test_a_name_is_never_a_path(write):
    with pytest.raises(InputError, match="can't be a name"):
        StoredLayer("../../x")


@pytest.mark.parametrize(
    "text",
    [
        "edema,swelling\nSOB,puffing|panting\n",
        "My list;\n\nTechnical term;Lay term\nedema;swelling\nSOB;puffing\nSOB;panting\n",
        "term,meaning,note\nedema,swelling,checked\nSOB,puffing|panting,\n",
        "plain\tterm\nswelling\tedema\npuffing | panting\tSOB\n",
    ],
)
def test_a_table_of_terms_reads_the_same_with_or_without_a_header(text):
    assert read_terms(InputFile("t.csv", text.encode())) == [
        ("edema", "swelling"),
        ("SOB", "puffing"),
        ("SOB", "panting"),
    ]


def test_a_term_without_a_replacement_is_refused_by_row():
    with pytest.raises(InputError, match="row 2 must have two cells"):
        read_terms(InputFile("t.csv", b"edema,swelling\nSOB,\nrash,spots\n"))
