/* Calls the function in work.S. */
int work(int value);

int main(void)
{
    return work(3) - 4;
}
