from django.core.files.uploadedfile import SimpleUploadedFile


def upload(text, name="notes.csv"):
    return SimpleUploadedFile(name, text.encode())
