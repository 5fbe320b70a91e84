"""`Screen`, which joins the features, and the ways to add one."""
