LONG = {"value": "v", "group": "g"}


def samples(data):
    return data.x.tolist(), data.y.tolist()


def left_out(data):
    return {row: reason for reason, rows in data.exclusions for row in rows}
