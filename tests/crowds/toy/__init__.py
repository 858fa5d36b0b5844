"""A platform that exists only in the tests. It pays each guest for a block of pairs, judged on our own pages."""

from annotations.crowds.registry import Listing
from annotations.operations import Setting, Type
from annotations.studies.routes import WorkerRoute

ROUTE = WorkerRoute("toy", "Toyland", "in Toyland", verified=True, requirements=lambda quote: [f"{quote['hat']} hats"])
LISTING = Listing("toy", "Toyland", routes=(ROUTE,), terms=(Setting("hat", Type.TEXT, "Hat colour"),))
