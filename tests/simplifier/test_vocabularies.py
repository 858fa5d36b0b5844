import gzip
import unicodedata

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.datasets.term_files import read_terms
from annotations.files.text import InputFile
from simplifier import Simplifier
from simplifier.errors import InputError
from simplifier.vocabulary.building import build_vocabulary
from simplifier.vocabulary.stored import StoredLayer, stored_references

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


def snomed(write, concepts, descriptions, folder="rf2", kind="Full", language="en"):
    header = ["id", "effectiveTime", "active", "moduleId"]
    write(
        f"{folder}/T/sct2_Concept_{kind}_INT_1.txt",
        [[*header, "definitionStatusId"], *([*row, 1, 1] for row in concepts)],
    )
    header += ["conceptId", "languageCode", "typeId", "term", "caseSignificanceId"]
    rows = (
        [id, time, active, 1, concept, language, type, term, 1]
        for id, time, active, concept, type, term in descriptions
    )
    return write(f"{folder}/T/sct2_Description_{kind}-{language}_INT_1.txt", [header, *rows], ending="\r\n").parents[1]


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
    assert stored_references() == ["v@1", "v@2"]
    assert (labels(StoredLayer("v@1"), "florb"), labels(StoredLayer("v"), "florb")) == ({"first"}, {"second"})


@pytest.mark.parametrize(
    ("kind", "rows", "cause"),
    [
        ("chv", [chv_row(1, "a"), ["C0000002", "b"]], "line 2 has 2 fields"),
        ("umls", [["not", "this"]], "MRCONSO"),
        ("umls", [["C1|eng|P|L|PF|S|Y|A||||MSH|PT|D1|florb|0|N||"]], "LAT is 'eng'"),
        ("obo", [["plain words"]], "no usable label"),
        ("simpmedlexsp", [["CUI"]], "TECHNICAL_TERM is missing"),
        ("snomed", [["id"]], "no sct2_Concept"),
    ],
)
def test_a_wrong_file_is_refused_and_nothing_is_kept(write, kind, rows, cause):
    with pytest.raises(InputError, match=cause):
        build_vocabulary("v", [(kind, write("file", rows))], language="es" if kind == "simpmedlexsp" else "en")
    assert stored_references() == []


def test_a_name_is_never_a_path(write):
    with pytest.raises(InputError, match="can't be a name"):
        StoredLayer("../../x")


@pytest.mark.parametrize(
    "text",
    [
        "edema,swelling\nSOB,puffing|panting\n",
        "My list;\n\nTechnical term;Lay term\nedema;swelling\nSOB;puffing\nSOB;panting\n",
        "term,meaning,note\nedema,swelling,checked\nSOB,puffing|panting,\n",
        "id,Medical jargon,Definition,Everyday words\n1,edema,Fluid in tissue.,swelling\n2,SOB,,puffing|panting\n",
        "Abbreviation,Expansion\nedema,swelling\nSOB,puffing|panting\n",
        "term\tplain_alternatives\nedema\tswelling\nSOB\tpuffing, panting\n",
        "plain\tterm\nswelling\tedema\npuffing | panting\tSOB\n",
    ],
)
def test_a_table_of_terms_reads_the_same_with_or_without_a_header(text):
    assert read_terms(InputFile("t.csv", text.encode())).terms == [
        ("edema", "swelling"),
        ("SOB", "puffing"),
        ("SOB", "panting"),
    ]


THESAURUS = f"""term\tplain_alternatives
edema\tswelling, puffiness; the name that doctors give to fluid which has gathered under the skin
pyrexia\t{"a heat, " * 40}fever
rash\t
adhere\tstick, keep to (a plan, a diet)
sign\ta change such as heat, pain, etc.
mucus\tslime, the wet layer that lines the inside of the nose, mouth or throat
""".encode()


def test_a_thesaurus_gives_its_short_alternatives_and_names_the_rest():
    table = read_terms(InputFile("t.tsv.gz", gzip.compress(THESAURUS)))
    assert set(table.terms) == {
        *(("edema", "swelling"), ("edema", "puffiness"), ("pyrexia", "a heat"), ("pyrexia", "fever")),
        *(("adhere", "stick"), ("mucus", "slime")),
    }
    assert [(each["row"], each["partly"]) for each in table.left_out] == [
        (2, True),
        (4, False),
        (5, True),
        (6, False),
        (7, True),
    ]
    assert table.warnings()[1] == "t.tsv.gz: left out 1 row, because a term or its replacement is blank: row 4 (rash)."


def test_the_page_and_the_api_name_the_same_rows(project, owner, client, api_for):
    table = read_terms(InputFile("t.tsv", THESAURUS))
    answer = api_for(owner).post(f"/api/projects/{project.pk}/terms/", {"file": SimpleUploadedFile("t.tsv", THESAURUS)})
    assert (answer.json()["count"], answer.json()["left_out"]) == (6, table.left_out)
    client.force_login(owner)
    form = {"file": SimpleUploadedFile("t.tsv", THESAURUS), "language": "en"}
    page = client.post(f"/projects/{project.pk}/terms/", form, follow=True)
    said = [str(each) for each in page.context["messages"]]
    assert said == ["The terms are saved.", *table.warnings(), *answer.json()["cautions"]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"term\tdefinition\nedema\tSwelling.\nrash\tSpots, bumps or redness.\n", "2 of its 2 rows .* a definition"),
        (b"abbreviation\tsense\nMS\tmorphine\nMS\tmental status\n", "lists the senses"),
        (b"edema,swelling\nSOB,puffing,panting\nrash,spots\n", "row 2 must have two cells"),
        (b"format-version: 1.2\n", "is an OBO ontology"),
        (gzip.compress(THESAURUS)[:40], "damaged gzip"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_gives_no_replacements_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_terms(InputFile("t.tsv", data))


@settings(max_examples=30)
@given(st.lists(st.text("aA ,;|().", max_size=300), min_size=1, max_size=5))
def test_each_row_gives_short_replacements_or_is_named(cells):
    rows = "".join(f"term{number}\t{cell}\n" for number, cell in enumerate(cells, 3))
    table = read_terms(InputFile("t.tsv", f"term\talternatives\nterm2\tword\n{rows}".encode()))
    assert all(0 < len(replacement.split()) <= 8 for _, replacement in table.terms)
    unused = {f"term{number}" for number in range(2, len(cells) + 3)} - {term for term, _ in table.terms}
    assert {each["term"] for each in table.left_out if not each["partly"]} == unused


@pytest.mark.parametrize("order", [1, -1])
def test_simpmedlexsps_pairs_are_directed_and_chain(write, order):
    pairs = [
        ["C1", "florbalgia", "dolor florbal"],
        ["C1", "dolor florbal", unicodedata.normalize("NFD", "dolor de riñón")],
        ["C1", "florbalgias", "dolores de riñón"],
        ["C2", "florbopsia", "toma de tejido"],
        ["C2", "florbopsia", "prueba en la que se saca un trozo de tejido para verlo"],
        ["C3", "punción florbal", "florbopsia"],
        ["C4", "gonosis", "mal de rodilla"],
        ["C5", "gonosis", "mal de semilla"],
        ["C6", "zumbosis", "zumbitis"],
        ["C6", "zumbitis", "zumbosis"],
    ]
    file = write("s.dsv", [["CUI", "TECHNICAL_TERM", "PATIENT_TERM"], *pairs[::order]], "|")
    layer = build_vocabulary("v", [("simpmedlexsp", file)], language="es")
    assert labels(layer, "florbalgia") == {"dolor florbal", "dolor de riñón"}
    assert labels(layer, "dolor florbal") == {"dolor de riñón"}
    assert labels(layer, "florbopsia") == {"toma de tejido"}
    assert labels(layer, "zumbosis") == {"zumbitis"}
    assert not labels(layer, "dolor de riñón") and not labels(layer, "gonosis")
    with pytest.raises(InputError, match="needs --lang es"):
        build_vocabulary("v", [("simpmedlexsp", file)])


@pytest.fixture
def editions(write):
    english = [
        [10, 1, 1, 1, SYNONYM, "Florbitis"],
        [11, 1, 1, 1, SYNONYM, "Sore florb"],
        [12, 1, 1, 1, SYNONYM, "Florby"],
    ]
    spanish = [
        [20, 2, 1, 1, FULL_NAME, "florbosis (anomalía morfológica)"],
        [21, 2, 1, 1, SYNONYM, "mal de florbo"],
        [22, 2, 1, 2, SYNONYM, "gonosis"],
        [23, 2, 1, 2, SYNONYM, "mal retirado"],
        [24, 2, 1, 9, SYNONYM, "módulo propio"],
    ]
    return (
        snomed(write, [[1, 1, 1], [2, 1, 0]], english, "both/International"),
        snomed(write, [[9, 2, 1]], spanish, "both/Spanish", "SpanishExtensionSnapshot", "es"),
    )


def test_the_spanish_extension_loads_beside_the_international_edition(editions):
    for folders in (editions, editions[::-1], [editions[0].parent]):
        layer = build_vocabulary("v", [("snomed", each) for each in folders], language="es")
        assert labels(layer, "florbosis") == {"mal de florbo"}
        assert labels(layer, "gonosis") is labels(layer, "florbitis") is None
    with pytest.raises(InputError, match=r"4 of .* 5 descriptions .* needs the International edition"):
        build_vocabulary("v", [("snomed", editions[1])], language="es")
    with pytest.warns(UserWarning, match="5 descriptions in es were left out"):
        build_vocabulary("v", [("snomed", each) for each in editions])


def test_a_national_extension_can_retire_the_international_editions_rows(write, editions):
    rows = [[12, 3, 0, 1, SYNONYM, "Florby"], [30, 3, 1, 1, SYNONYM, "Bad florb"], [31, 3, 1, 7, SYNONYM, "Newosis"]]
    national = snomed(write, [], rows, "national", "UKCLSnapshot")
    with pytest.warns(UserWarning, match="1 of SNOMED CT's 4 descriptions"):
        layer = build_vocabulary("v", [("snomed", national), ("snomed", editions[0])])
    assert labels(layer, "florbitis") == {"sore florb", "bad florb"}


@pytest.mark.parametrize(
    ("xref", "is_joined"),
    [
        ('SCTID:1 {source="DOID:5", source="MONDO:equivalentTo"}', True),
        ("SNOMEDCT_US_2023_03_01:1", True),
        ("snomedct:1 ! a comment", True),
        ('SCTID:1 {source="MONDO:relatedTo"}', False),
        ('SCTID:1 {source="DOID:5"}', False),
    ],
)
def test_mondos_synonym_types_and_cross_references(write, editions, xref, is_joined):
    lines = [
        *("[Term]", "id: MONDO:1", "name: glimmer disease (disease)", f"xref: {xref}"),
        'synonym: "glimmerosis" EXACT [DOID:5] {source="x"}',
        'synonym: "GLIMMER1A" EXACT ABBREVIATION [MONDO:Lexical]',
        'synonym: "old glimmer" EXACT DEPRECATED []',
        'synonym: "glimr" EXACT OMO:0003000 []',
    ]
    layer = build_vocabulary("v", [("snomed", editions[0]), ("obo", write("mondo.obo", [[each] for each in lines]))])
    joined = {"florbitis", "sore florb", "florby"} if is_joined else set()
    assert labels(layer, "glimmerosis") == {"glimmer disease"} | joined
