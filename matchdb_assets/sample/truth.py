"""What only the generator knows, and a small list to try matching on."""

from matchdb_assets.core.engine import PARQUET
from matchdb_assets.sample.nation import Nation
from matchdb_assets.sample.state import TRUTH

DEMO_LIST = f"{TRUTH}/demo.csv"
DEMO_ANSWERS = f"{TRUTH}/demo-answers.csv"
ORGANIZATIONS = f"{TRUTH}/organizations.parquet"


def write_truth(nation: Nation) -> None:
    nation.run("demo")
    date = nation.state.bmf_date
    queries = "SELECT * EXCLUDE (row_no, true_ein, trouble) FROM demo ORDER BY row_no"
    nation.publish(queries, DEMO_LIST, date, "FORMAT csv")
    answers = 'SELECT row_no, "Organization", true_ein, trouble FROM demo ORDER BY row_no'
    nation.publish(answers, DEMO_ANSWERS, date, "FORMAT csv")
    organizations = """
        SELECT org.ein, org.name, org.layer, parent.ein AS central_ein, head.ein AS head_ein
        FROM org
        LEFT JOIN org AS parent ON parent.id = org.central
        LEFT JOIN org AS head ON head.id = org.head
        ORDER BY org.ein
    """
    nation.publish(organizations, ORGANIZATIONS, date, PARQUET)
