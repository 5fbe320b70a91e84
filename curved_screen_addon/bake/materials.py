def make_exportable(shapes, sources):
    pass
