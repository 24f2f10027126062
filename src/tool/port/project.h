/* The folder that `calvk port` writes. A failure sets the error. */
#pragma once

#include "tool/port/port.h"
#include "tool/replay/launches.h"

typedef struct port_project {
    arena *memory;
    const char *folder;
    port_language language;
    LIST(const char *) sources;
    /* The parts of the host program. */
    LIST(const char *) prototypes, launches;
} port_project;

/* Writes NAME.cu or NAME.cl. */
bool project_add_source(port_project *project, const char *name, const char *source);

typedef enum project_outcome {
    PROJECT_WRITTEN,
    PROJECT_REFUSED, /* nothing of it was written */
    PROJECT_FAILED,
} project_outcome;

/* Writes the kernels of a launch, and its data. */
project_outcome project_add_launch(port_project *project, recorded_launch *launch);
/* Writes il.h, and if there are launches, the host program and its CMake file. */
bool project_finish(port_project *project);
