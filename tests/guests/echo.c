/* Prints its arguments, environment and input, and exits with the number of its arguments. */
#include <stdio.h>

int main(int argc, char **argv, char **environment)
{
    for (int i = 1; i < argc; i++)
        printf("argument <%s>\n", argv[i]);
    for (; *environment; environment++)
        printf("variable <%s>\n", *environment);
    for (char line[64]; fgets(line, sizeof(line), stdin);)
        printf("input %s", line);
    return argc - 1;
}
