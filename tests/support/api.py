"""Files to send to the API in a test."""

from django.core.files.uploadedfile import SimpleUploadedFile


def upload(text, name="notes.csv"):
    return SimpleUploadedFile(name, text.encode())
