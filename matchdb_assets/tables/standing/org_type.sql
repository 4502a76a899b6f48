-- The BMF's subsection and foundation codes in words. A foundation code means something only for a
-- 501(c)(3), and 09 means that the IRS has not decided.
CREATE TEMP MACRO org_type_of(subsection, foundation_code) AS CASE
    WHEN subsection = '03' THEN CASE
        WHEN foundation_code IN ('02', '03', '04') THEN 'private foundation'
        WHEN foundation_code BETWEEN '10' AND '25' THEN 'public charity'
        ELSE '501(c)(3)'
    END
    WHEN subsection BETWEEN '01' AND '29' THEN '501(c)(' || ltrim(subsection, '0') || ')'
    WHEN subsection = '40' THEN '501(d)'
    WHEN subsection = '50' THEN '501(e)'
    WHEN subsection = '60' THEN '501(f)'
    WHEN subsection = '70' THEN '501(k)'
    WHEN subsection = '71' THEN '501(n)'
    WHEN subsection = '80' THEN '521'
    WHEN subsection = '81' THEN '529'
    WHEN subsection = '82' THEN '527'
    WHEN subsection = '90' THEN '4947(a)(2) trust'
    WHEN subsection IN ('91', '92') THEN '4947(a)(1) trust'
    WHEN subsection = '93' THEN '1381(a)(2)'
END;
