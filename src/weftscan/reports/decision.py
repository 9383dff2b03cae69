"""Setting the gate's decision into the report, which is written before the gate meets."""

from weftscan.evaluation.verdict import Check
from weftscan.reports.pages import render_page

PLACE = "<!-- decision -->"


def with_decision(report: str, headline: str, checks: list[Check]) -> str:
    return report.replace(PLACE, render_page("decision.html", headline=headline, checks=checks), 1)
