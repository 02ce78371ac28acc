"""Makes a good call of any function in the header, from the types and names of its parameters.

A parameter that no rule here covers is a KeyError, so a new export cannot go untested.
"""

import ctypes as c
import functools
import time
from pathlib import Path

from header import CALLBACKS, FUNCTIONS, HANDLES, STRUCTS

SCALARS = {
    "bool": c.c_bool,
    "char": c.c_char,
    "double": c.c_double,
    "float": c.c_float,
    "int": c.c_int,
    "int32_t": c.c_int32,
    "int64_t": c.c_int64,
    "kw_status": c.c_int,
    "long long": c.c_longlong,
    "size_t": c.c_size_t,
    "uint8_t": c.c_uint8,
    "uint16_t": c.c_uint16,
    "uint32_t": c.c_uint32,
    "uint64_t": c.c_uint64,
    "void": None,
}
ROWS, DIM, ROOM = 8, 2, 1024
KW_SVM_LINEAR = 0
CONTENT = bytes(range(256))

NUMBERS = {
    **dict.fromkeys("rows count num n width height chunksize capacity most".split(), ROWS),
    **dict.fromkeys("dim columns k k_max kmin folds steps jobs threads most_passes degree max_items".split(), DIM),
    **dict.fromkeys("item_count class_count c_count gamma_count nearest_count".split(), DIM),
    **dict.fromkeys("x z i j radius seed c given_count class_weight_count min_count shards index_base".split(), 1),
    **dict.fromkeys("index a_index b_index kind edges walls distinct shard score task multiclass row".split(), 0),
    **dict.fromkeys("summary_size memory_limit cache_bytes max_iterations class_number column assign".split(), 0),
    **dict.fromkeys("shrinking loss bias coef0 min_support distance half_life on_device".split(), 0),
    **dict.fromkeys("probability coordinates_changed isCoordChanged restarts bias_scale".split(), 1),
    **dict.fromkeys("diffusion evaporation gamma nu epsilon tolerance min_conf weight cost".split(), 0.25),
    **dict.fromkeys("separator decimal_mark header quotes skip_lines keep_rows skip_missing".split(), 0),
    **dict.fromkeys("scale balanced holdout metric lower label_lower label_upper".split(), 0),
    "upper": 1,
    "sort_classes": 1,
    "features": 100_000,
    "kmax": 4,
    "neighbours": 4,
    "kernel": 2,
    "block_size": 64,
    "centersize": 100,
}
# What each element of an array holds, by its position.
ELEMENTS = {
    **dict.fromkeys("points values values_f32 amounts coord decisions".split(), lambda at: at * 7 % 11),
    **dict.fromkeys("xs ys classes labels class_weight_labels".split(), lambda at: at % 2),
    **dict.fromkeys("weights class_weights coefficients rows numcenters".split(), lambda at: 1),
    **dict.fromkeys("cs gammas".split(), lambda at: at + 1),
    "tolerance": lambda at: 0.25,
    "lengths": lambda at: DIM,
    "offsets": lambda at: at * DIM,
    "indices": lambda at: at % DIM + 1,
    "is_center": lambda at: at == 0,
}
FILLED_BY_THE_LIBRARY = {"info", "file", "centres", "score", "saved_params"}
# The members, by their struct or its parameter, that must equal another number.
SIZED_LIKE = {("kw_svm_row", "count"): "dim", ("start", "rows"): "k"}
MAKERS = {
    "kw_blocks_manifest": "kw_blocks_sign_bytes",
    "kw_streamcluster_result": "kw_streamcluster_run",
    "kw_svm_model": "kw_svm_train",
    "kw_lac": "kw_lac_create",
    "kw_svm_data": "kw_svm_data_read",
}
# For the functions that take a table too, or name what came from one.
MAKERS_FOR_TABLES = {"kw_svm_model": "kw_svm_train_table", "kw_lac": "kw_lac_from_table"}
TEXTS = {"pattern": ".*", "title": "title", "devices": "cpu", "label": "class", "missing": "none"}
TEXTS |= {"use_columns": "1-2", "ignored_columns": "spare", "text_columns": "kind", "number_columns": "size"}
SAVED_BY = {
    "kw_blocks_load": "kw_blocks_save",
    "kw_cluster_load": "kw_cluster_save",
    "kw_cluster_merge": "kw_cluster_save",
    "kw_lac_load": "kw_lac_save",
    "kw_svm_model_from_memory": "kw_svm_model_to_memory",
}
# The calls that bring a new handle into a state in which every function can be used.
PREPARATIONS = {"kw_cluster": ["kw_cluster_push"], "kw_lac": ["kw_lac_add"]}


@functools.cache
def table_text(rows, classes):
    lines = (f"{row * 7 % 1009},k{row % 3},s,c{row % classes}\n" for row in range(rows))
    return ("size,kind,spare,class\n" + "".join(lines)).encode()


def takes_device_memory(name):
    return any(slot.name == "stream" and slot.base == "void" for slot in FUNCTIONS[name].parameters)


def c_type(slot):
    if slot.stars or slot.base in CALLBACKS:
        return c.c_void_p
    return SCALARS[slot.base] * slot.length if slot.length else SCALARS[slot.base]


def signature(function):
    return c.CFUNCTYPE(c_type(function.result), *map(c_type, function.parameters))


LAYOUTS = {
    name: type(name, (c.Structure,), {"_fields_": [(member.name, c_type(member)) for member in members]})
    for name, members in STRUCTS.items()
}


class Library:
    def __init__(self, path, device, folder):
        loaded = c.CDLL(path)
        self.functions = {name: signature(function)((name, loaded)) for name, function in FUNCTIONS.items()}
        self.device, self.folder = device, Path(folder)
        (self.folder / "rows").write_text("1 1:1\n-1 2:1\n")

    def last_error(self):
        return c.string_at(self.functions["kw_last_error"]()).decode()


class Call:
    """The arguments of one call, and all that they point to. `places` lists what a test may spoil."""

    numbers, content = NUMBERS, CONTENT

    def __init__(self, library, name, **given):
        self.library, self.name = library, name
        self.kept, self.handles, self.places = {}, [], []
        self.deadline = float("inf")
        self.bytes = self.saved(SAVED_BY[name]) if name in SAVED_BY else self.content
        if name in ("kw_table_read", "kw_table_from_memory"):
            self.bytes = table_text(self.numbers["rows"], self.numbers["class_count"])
        self.arguments = {}
        for slot in FUNCTIONS[name].parameters:
            self.arguments[slot.name] = given[slot.name] if slot.name in given else self.good(slot)
            self.places.append((name, slot, self.arguments.__setitem__))

    def run(self):
        return self.library.functions[self.name](*self.arguments.values())

    def succeed(self):
        assert self.run() == 0, f"{self.name}: {self.library.last_error()}"
        return self

    def output(self, name):
        return self.kept[self.arguments[name]][0]

    def close(self):
        for kind, handle in self.handles:
            self.library.functions[f"{kind.removesuffix('_manifest')}_free"](handle)

    def keep(self, value):
        address = c.cast(value, c.c_void_p).value
        self.kept[address] = value
        return address

    def text(self, text):
        return self.keep(c.create_string_buffer(str(text).encode()))

    def saved(self, saver):
        call = type(self)(self.library, saver).succeed()
        call.close()
        return c.string_at(call.output("text" if "text" in call.arguments else "bytes"), call.output("length"))

    def good(self, slot):
        if slot.base in CALLBACKS:
            return self.callback(slot.base)
        if not slot.stars:
            return self.number(slot)
        if slot.stars == 2:
            return self.pointers(slot)
        if slot.base in HANDLES:
            return self.handle(slot.base)
        if slot.base in STRUCTS:
            return self.struct(slot)
        if slot.name in ("bytes", "text") and slot.base != "void":
            return self.keep(c.create_string_buffer(self.bytes))
        if slot.base == "char":
            return self.string(slot.name)
        if slot.base == "void" or slot.name in ("values_f64", "values_f16"):
            return None
        return self.array(slot)

    def array(self, slot):
        element = ELEMENTS[slot.name] if slot.constant else ELEMENTS.get(slot.name, lambda at: 0)
        return self.keep((SCALARS[slot.base] * ROOM)(*map(element, range(ROOM))))

    def number(self, slot):
        return len(self.bytes) if slot.name == "length" else self.numbers[slot.name]

    def pointers(self, slot):
        if slot.name == "items":
            return self.keep((c.c_char_p * (ROWS * DIM))(*(b"%d" % (at % 3) for at in range(ROWS * DIM))))
        handles = [self.handle(slot.base) for _ in range(ROWS)] if slot.name == "fields" else []
        return self.keep((c.c_void_p * ROWS)(*handles))

    def string(self, name):
        if name in TEXTS or name == "device":
            return self.text(TEXTS.get(name, self.library.device))
        if self.name in ("kw_svm_data_read", "kw_blocks_sign_path", "kw_blocks_search_file"):
            return self.text(self.library.folder / "rows")
        path = self.library.folder / name
        path.unlink(missing_ok=True)
        if self.name == "kw_svm_model_load":
            path.write_bytes(self.saved("kw_svm_model_to_memory"))
        elif self.name == "kw_svm_scaling_load":
            path.write_text("x\n0 1\n1 0 2\n")
        elif self.name == "kw_table_read":
            path.write_bytes(self.bytes)
        return self.text(path)

    def handle(self, kind):
        made_by = (name for name, function in FUNCTIONS.items() if (kind, 2) in [p[1:3] for p in function.parameters])
        takes_table = any(slot.base == "kw_table" for slot in FUNCTIONS[self.name].parameters)
        makers = MAKERS | MAKERS_FOR_TABLES if takes_table or self.name.endswith("_names") else MAKERS
        maker = type(self)(self.library, makers.get(kind) or next(made_by))
        if self.name == "kw_svm_model_weights":
            maker.output("params").kernel = KW_SVM_LINEAR
        handle = maker.succeed().output(list(maker.arguments)[-1])
        self.handles += [*maker.handles, (kind, handle)]
        second_reading = ["kw_cluster_push_again"] if self.name == "kw_cluster_finish_pass" else []
        for name in PREPARATIONS.get(kind, []) + second_reading:
            type(self)(self.library, name, **{FUNCTIONS[name].parameters[0].name: handle}).succeed()
        return handle

    def struct(self, slot):
        values = (LAYOUTS[slot.base] * ROWS)()
        is_output = not slot.constant and (
            slot.name in FILLED_BY_THE_LIBRARY
            or self.name.endswith(("_rows", "model_vectors", "model_weights", "params_init"))
        )
        for value in values if slot.name in ("p", "given") else [values[0]]:
            for member in STRUCTS[slot.base]:
                if member.name == "size":
                    value.size = c.sizeof(value)
                elif not is_output:
                    like = SIZED_LIKE.get((slot.base, member.name)) or SIZED_LIKE.get((slot.name, member.name))
                    setattr(value, member.name, self.numbers[like] if like else self.good(member))
        members = STRUCTS[slot.base][: 1 if is_output else None]
        self.places += [(slot.base, member, values[0].__setattr__) for member in members]
        return self.keep(values)

    def callback(self, kind):
        def read(user, target, dim, most):
            c.memmove(target, (c.c_float * ROOM)(*range(ROOM)), 4 * min(ROWS, most) * DIM)
            return min(ROWS, most)

        def fetch(user, path, offset, room, length):
            c.memmove(room, CONTENT[offset:], length)
            return length

        bodies = {
            # Some sizes are valid, and only take for ever.
            "kw_progress_fn": lambda *_: time.monotonic() < self.deadline,
            "kw_fetch_fn": fetch,
            "kw_rule_fn": lambda *_: None,
            "kw_solution_fn": lambda *_: True,
            "kw_point_stream_read": read,
            "kw_point_stream_failed": lambda _: 0,
            "kw_point_stream_at_end": lambda _: 1,
        }
        return self.keep(signature(CALLBACKS[kind])(bodies[kind]))
