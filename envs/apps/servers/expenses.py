"""An expense desk, written with Streamlit's stock widgets."""

from datetime import date

import streamlit as st
from store import as_csv, column, insert, query, update
from streamlit_quill import st_quill

PAGE_SIZE = 8
CATEGORIES = ["Hotel", "Meals", "Parking", "Software", "Taxi", "Train"]


def overview():
    st.title("Expense desk")
    for place, status in zip(st.columns(3), ("Pending", "Approved", "Rejected"), strict=True):
        place.metric(status, len(query("select id from claims where status = ?", status)))
    st.dataframe(
        query("select employee, project, spent_on, amount from claims order by spent_on desc limit 5")
    )


def new_claim():
    st.title("New claim")
    with st.form("claim", clear_on_submit=True):
        left, right = st.columns(2)
        claim = {
            "employee": left.selectbox("Employee", column("claims", "employee"), index=None),
            "project": right.selectbox("Project", column("budgets", "project"), index=None),
            "spent_on": str(left.date_input("Date of expense", date(2025, 12, 31))),
            "amount": round(right.number_input("Amount (EUR)", min_value=0.0, step=1.0), 2),
            "categories": ", ".join(sorted(st.multiselect("Categories", CATEGORIES))),
        }
        receipt = st.file_uploader("Receipt", type=["txt", "pdf"])
        if st.form_submit_button("Submit claim", type="primary"):
            if all(claim.values()) and receipt:
                text = receipt.getvalue().decode(errors="replace")
                st.success(
                    f"Claim {insert('claims', **claim, receipt=text, status='Pending', remark='')} filed"
                )
            else:
                st.error("No claim filed: fill in every field and attach the receipt.")


@st.dialog("Review claim")
def decide(claim):
    st.write(f"{claim['employee']} claims {claim['amount']:.2f} EUR for {claim['project']}.")
    decision = st.radio("Decision", ["Approve", "Reject"], horizontal=True)
    remark = st.text_area("Remark")
    if st.button("Save decision", type="primary"):
        status = "Approved" if decision == "Approve" else "Rejected"
        update("claims", claim["id"], status=status, remark=remark.strip())
        st.session_state.news = f"Claim {status.lower()}"
        st.rerun()


def review():
    st.title("Pending claims")
    if news := st.session_state.pop("news", ""):
        st.toast(news)
    claims = query("select * from claims where status = 'Pending' order by employee, spent_on")
    pages = -(-len(claims) // PAGE_SIZE)
    page = min(st.session_state.setdefault("page", 0), pages - 1)
    for claim in claims[page * PAGE_SIZE :][:PAGE_SIZE]:
        *cells, last = st.columns(5)
        for cell, name in zip(cells, ("employee", "project", "spent_on", "amount"), strict=True):
            cell.text(claim[name])
        if last.button("Review", key=claim["id"]):
            decide(claim)
    back, where, on = st.columns(3)
    back.button("Previous", disabled=page == 0, on_click=lambda: st.session_state.update(page=page - 1))
    where.caption(f"Page {page + 1} of {pages}")
    on.button("Next", disabled=page == pages - 1, on_click=lambda: st.session_state.update(page=page + 1))


def budgets():
    st.title("Budgets")
    rows = st.data_editor(
        query("select * from budgets"), column_order=["project", "owner", "budget"], disabled=["project"]
    )
    if st.button("Save budgets"):
        for row in rows:
            update("budgets", row["id"], owner=row["owner"], budget=row["budget"])
        st.success("Budgets saved")


def reports():
    st.title("Reports")
    projects = st.multiselect("Projects", column("budgets", "project"))
    status = st.segmented_control("Status", ["Pending", "Approved", "Rejected"])
    with st.expander("More filters"):
        since = st.date_input("Spent on or after", date(2025, 1, 1))
    claims = [
        claim
        for claim in query("select * from claims where spent_on >= ?", str(since))
        if claim["project"] in (projects or [claim["project"]]) and status in (None, claim["status"])
    ]
    st.caption(f"{len(claims)} claims match")
    columns = ["id", "employee", "project", "spent_on", "amount", "status"]
    st.download_button("Download CSV", as_csv(claims, columns), "claims.csv")


def settings():
    st.title("Settings")
    (now,) = query("select * from settings")
    limits, notice = st.tabs(["Limits", "Notice"])
    with limits:
        limit = st.slider("Approve automatically up to (EUR)", 0, 200, now["auto_limit"], 25)
        reminders = st.toggle("Send reminders", now["reminders"])
        copies = st.checkbox("Copy the project's owner", now["copies"])
        if st.button("Save limits"):
            update("settings", 1, auto_limit=limit, reminders=reminders, copies=copies)
            st.toast("Limits saved")
    with notice:
        st.caption("Shown to everyone who files a claim.")
        text = st_quill(now["notice"], html=True, toolbar=[["bold", "italic"], ["link"]], key="notice")
        if st.button("Publish notice"):
            update("settings", 1, notice=text)
            st.success("Notice published")


PAGES = (overview, new_claim, review, budgets, reports, settings)
st.set_page_config("Expense desk", layout="wide")
st.navigation([st.Page(page, title=page.__name__.replace("_", " ").capitalize()) for page in PAGES]).run()
