FROM stored.filed_relation UNION ALL FROM stored.group_relation
