/* Filling structs field by field from Python costs twenty times what recording them does. */
#include <truegreen/truegreen.h>

/* Not in the limited API that cffi asks for, though every supported version has it. */
PyAPI_FUNC(const char *) PyUnicode_AsUTF8AndSize(PyObject *, Py_ssize_t *);

static bool borrow_text(PyObject *row, Py_ssize_t index, tg_str *text) {
    Py_ssize_t size = 0;
    text->data = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(row, index), &size);
    text->size = (size_t)size;
    return text->data != NULL;
}

static bool borrow_observation(PyObject *row, tg_observation *out) {
    if (!PyTuple_Check(row) || PyTuple_Size(row) != 9 || !borrow_text(row, 0, &out->package) ||
        !borrow_text(row, 1, &out->test) || !borrow_text(row, 2, &out->fingerprint) ||
        !borrow_text(row, 4, &out->source) || !borrow_text(row, 5, &out->detail) || !borrow_text(row, 6, &out->tree))
        return false;
    const long outcome = PyLong_AsLong(PyTuple_GetItem(row, 3));
    out->outcome = outcome > 0 && outcome <= TG_OUTCOME_SKIP ? (tg_outcome)outcome : TG_OUTCOME_UNKNOWN;
    out->unix_time = PyLong_AsLongLong(PyTuple_GetItem(row, 7));
    out->seconds = PyFloat_AsDouble(PyTuple_GetItem(row, 8));
    return !PyErr_Occurred();
}

/* Points `out` into a tuple of Observation, given by its id. False if one is not plain UTF-8 and numbers. */
static bool borrow_observations(uintptr_t tuple, tg_observation *out) {
    const PyGILState_STATE state = PyGILState_Ensure();
    const Py_ssize_t count = PyTuple_Size((PyObject *)tuple);
    bool borrowed = true;
    for (Py_ssize_t i = 0; i < count && borrowed; ++i)
        borrowed = borrow_observation(PyTuple_GetItem((PyObject *)tuple, i), &out[i]);
    PyErr_Clear();
    PyGILState_Release(state);
    return borrowed;
}
