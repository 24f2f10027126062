/* A program for calvk run to start: it needs the older library, prints its arguments, and exits
 * with their count. */
#include <calcl.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    printf("%s:", calclGetErrorString());
    for (int i = 1; i < argc; i++)
        printf("<%s>", argv[i]);
    return argc - 1;
}
