"""Converts ordinary cron to Kubeflow's, which starts with seconds and misreads five fields."""

import re

from croniter import CroniterBadDateError, CroniterError, croniter

from weftscan import UserError

SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}
# Kubeflow's terms. croniter has more, such as L and 1#2, and takes 5-5 for every value.
VALUE = r"(\d+|[a-z]{3})"
TERM = re.compile(rf"(\*|{VALUE}(-(?!\2\b){VALUE})?)(/\d+)?")
REMEDY = (
    "Give five fields: minute, hour, day, month and weekday, as in '0 2 * * 1' for Mondays at "
    "02:00. Each may read like 5, 1-5, 1,3 or */2."
)


def to_kubeflow(cron: str) -> str:
    fields = SHORTHANDS.get(cron.strip(), cron).lower().split()
    terms = ",".join(fields).split(",")
    if len(fields) != 5 or not all(TERM.fullmatch(term) for term in terms):
        raise UserError(f"`{cron}` is no schedule. {REMEDY}")
    try:
        schedule = croniter(" ".join(fields))
        schedule.get_next()
    except CroniterBadDateError:
        raise UserError(f"`{cron}` would never run: those months have no such day.") from None
    except CroniterError as error:
        raise UserError(f"{error}. {REMEDY}") from error
    # Ranges become lists, as Kubeflow knows neither Sunday as 7 nor a range such as sat-sun.
    spelt_out = [
        field if field.startswith("*") else ",".join(map(str, values))
        for field, values in zip(fields, schedule.expanded, strict=True)
    ]
    return " ".join(["0", *spelt_out])
