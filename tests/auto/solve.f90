program solve
    implicit none
    integer, parameter :: n = 150
    double precision :: a(n, n), b(n), values(n), work(10 * n)
    integer :: pivots(n), info, i, j

    call fill
    b = 1
    call dgesv(n, 1, a, n, pivots, b, n, info)
    print *, info, sum(b)
    call fill
    call dsyev('N', 'U', n, a, n, values, work, size(work), info)
    print *, info, values(n)
contains
    subroutine fill
        do j = 1, n
            do i = 1, n
                a(i, j) = merge(2d0, 1d0 / (i + j), i == j)
            end do
        end do
    end subroutine
end program
