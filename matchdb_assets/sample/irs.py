"""The files that the IRS publishes itself."""

from matchdb_assets.sample.nation import Nation


def write_bmf(nation: Nation) -> str:
    nation.run("irs_bmf")
    date = nation.state.bmf_date
    for region in range(1, 5):
        nation.publish(
            f'SELECT * EXCLUDE (region) FROM irs_bmf WHERE region = {region} ORDER BY "EIN"',
            f"www.irs.gov/pub/irs-soi/eo{region}.csv",
            date,
            r"FORMAT csv, HEADER, NEW_LINE '\r\n'",
        )
    nation.con.execute("DROP TABLE irs_bmf")
    return f"{date:%Y-%m}"
