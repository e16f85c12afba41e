from support import tasks

fresh, begun, ready = tasks.fresh, tasks.begun, tasks.ready
