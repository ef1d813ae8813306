/* The library of crash.c. */
int *volatile nowhere;

void fault(void)
{
    *nowhere = 0;
}
