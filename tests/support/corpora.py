"""Small pairs of documents. All are model-written, and describe no real medicine."""

import io
import zipfile

LEAFLET = {
    "source": [
        "Velmarin is indicated for the treatment of hypertension in adults.",
        "The marketing authorisation was renewed in 2019.",
        "Dizziness may occur, and patients should refrain from driving until it resolves.",
        "Hepatic function should be monitored during prolonged therapy.",
        "Keep out of the reach of children.",
    ],
    "target": [
        "Velmarin is used to treat high blood pressure in adults.",
        "You may feel dizzy.",
        "Do not drive until the dizziness goes away.",
        "Your doctor will check your liver if you take it for a long time.",
        "Keep out of the reach of children.",
        "The tablets are white and round.",
    ],
    "links": [((0,), (0,)), ((2,), (1, 2)), ((3,), (3,)), ((4,), (4,))],
}
PROSPECTO = {
    "source": [
        "Puede aparecer cefalea al inicio del tratamiento.",
        "Está contraindicado en pacientes con insuficiencia renal grave.",
        "El titular de la autorización tiene su sede en Valencia.",
        "Se han notificado casos de prurito y erupción cutánea.",
    ],
    "target": [
        "Algunas personas han tenido picor y sarpullido en la piel.",
        "Guarde el envase en la nevera.",
        "Puede tener dolor de cabeza al empezar el tratamiento.",
        "No lo tome si tiene una enfermedad grave del riñón.",
    ],
    "links": [((0,), (2,)), ((1,), (3,)), ((3,), (0,))],
}


def files_of(document, name="leaflet", folder=""):
    return {
        f"{folder}source/{name}.src": "\n".join(document["source"]) + "\n",
        f"{folder}target/{name}.trg": "\n".join(document["target"]) + "\n",
    }


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write_folder(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder
