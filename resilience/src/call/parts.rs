//! Lets a call or an attempt store only what its options need.
//!
//! Whatever is stored takes room in the caller's future. So the storage is a list of types, such as
//! `(Stopwatch, (Deadline, ()))`, and a step acts on a part only if the list has it. The search
//! compares types, so the optimiser removes it, and with it the code for a part that is absent.

use core::any::Any;

pub trait Parts: Default {
    fn get<T: 'static>(&self) -> Option<&T>;
    fn get_mut<T: 'static>(&mut self) -> Option<&mut T>;
}

impl Parts for () {
    #[inline(always)]
    fn get<T: 'static>(&self) -> Option<&T> {
        None
    }

    #[inline(always)]
    fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        None
    }
}

impl<First: Default + 'static, Rest: Parts> Parts for (First, Rest) {
    #[inline(always)]
    fn get<T: 'static>(&self) -> Option<&T> {
        (&self.0 as &dyn Any).downcast_ref().or(self.1.get())
    }

    #[inline(always)]
    fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        (&mut self.0 as &mut dyn Any).downcast_mut().or(self.1.get_mut())
    }
}
