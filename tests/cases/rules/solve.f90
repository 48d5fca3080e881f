! Calls with hidden string lengths, with results of each type, and a workspace query.
program solve
    implicit none
    double precision :: a(3, 5), b(5, 4), c(3, 4), s(3, 3), w(3), work(200)
    complex :: x(2) = [(1, 2), (3, 4)]
    complex(8) :: z(2) = [(5, 6), (7, 8)]
    integer :: i, info, pivots(3)
    complex, external :: cdotu
    complex(8), external :: zdotc
    real, external :: scnrm2
    double precision, external :: dlange
    integer, external :: idamax
    a = reshape([(mod(i * i, 7), i = 1, 15)], [3, 5])
    b = reshape([(i, i = 1, 20)], [5, 4])
    call dgemm('No transpose', 'N', 3, 4, 5, 1d0, a, 3, b, 5, 0d0, c, 3)
    call dgemm('N', 'T', 3, 3, 5, 1d0, a, 3, a, 3, 0d0, s, 3)
    call dtrsm('L', 'U', 'N', 'N', 3, 4, 1d0, s, 3, c, 3)
    print *, c, cdotu(2, x, 1, x, 1), zdotc(2, z, 1, z, 1), scnrm2(2, x, 1), idamax(15, a, 1), dlange('F', 3, 5, a, 3, work)
    call dsyev('V', 'U', 3, s, 3, w, work, -1, info)
    call dsyev('V', 'U', 3, s, 3, w, work, 200, info)
    call dgesv(3, 4, s, 3, pivots, c, 3, info)
    print *, w, c, info
    call dgemm('N', 'N', -3, 4, 5, 1d0, a, 3, b, 5, 0d0, c, 3)
end

! The library passes this the length of its first argument.
subroutine xerbla(name, info)
    character(*) :: name
    integer :: info
    print *, name, len(name), info
end
